//! Reads every page of a REST listing or a GraphQL connection. A list is whole, or else unreadable.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{Client, Query, WRONG_SHAPE, parse};
use super::section::{Kind, Unread};
use super::transport::{Answer, Target};
use super::values::Repository;

/// The most that GitHub puts on a page.
const PAGE_SIZE: usize = 100;
/// The most pages of a listing, and of a connection. Dunstan's claim format sets both.
const MAX_PAGES: usize = 100;
const MAX_GRAPHQL_PAGES: usize = 10;
const CUT_SHORT: &str = "GitHub listed fewer items than it counted";
const TOO_LONG: &str = "the list has too many pages";

pub(super) struct Listing<'a> {
    pub kind: Kind,
    /// The path and query, without the parameters for paging.
    pub path: &'a str,
    /// The member that holds the items, if the answer is not a bare array.
    pub member: Option<&'a str>,
    /// Whether a 404 for the first page means that there are no items.
    pub may_be_absent: bool,
}

impl<'a> Listing<'a> {
    pub fn new(kind: Kind, path: &'a str, member: Option<&'a str>) -> Self {
        Self {
            kind,
            path,
            member,
            may_be_absent: false,
        }
    }

    fn page_path(&self, number: usize) -> String {
        let separator = if self.path.contains('?') { '&' } else { '?' };
        format!("{}{separator}per_page={PAGE_SIZE}&page={number}", self.path)
    }
}

struct Page<T> {
    items: Vec<T>,
    total: Option<u64>,
    links: Option<String>,
}

/// A connection of the form `repository { item(number) { field } }`.
pub(super) struct Connection<'a> {
    pub kind: Kind,
    /// The query. It takes `$owner`, `$name`, `$number` and `$after`.
    pub text: &'a str,
    pub repository: &'a Repository,
    pub number: u64,
    pub item: &'static str,
    pub field: &'static str,
}

/// A connection's nodes, with what else the query asked for in `repository`.
pub(super) struct Connected<R, N> {
    pub repository: R,
    pub nodes: Vec<N>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodePage<N> {
    nodes: Vec<N>,
    page_info: PageInfo,
    total_count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

enum ConnectionAnswer<R, N> {
    Page(R, NodePage<N>),
    Lacks(&'static str),
}

impl Client {
    pub(super) fn list<T: DeserializeOwned>(
        &mut self,
        listing: &Listing<'_>,
    ) -> Result<Vec<T>, Unread> {
        let mut items = Vec::new();
        let mut path = listing.page_path(1);
        for number in 1..=MAX_PAGES {
            let mut query = Query::get(listing.kind, &path);
            if listing.may_be_absent && number == 1 {
                query.not_found = &[404];
            }
            let Some(page) = self.read(&query, |answer| read_page(answer, listing.member))? else {
                return Ok(items);
            };
            let is_full = page.items.len() >= PAGE_SIZE;
            items.extend(page.items);
            if let Some(next) = page.links.as_deref().and_then(next_link) {
                let Some(next) = self.transport.path_of(next) else {
                    let reason = "its next page is not on the API";
                    return Err(self.give_up(listing.kind, &query.locator, reason));
                };
                path = next.to_owned();
            } else if is_full && page.links.is_none() {
                // A proxy may have dropped the header, so a full page is not taken to be the last.
                path = listing.page_path(number + 1);
            } else if page.total.is_some_and(|total| total > items.len() as u64) {
                return Err(self.give_up(listing.kind, listing.path, CUT_SHORT));
            } else {
                return Ok(items);
            }
        }
        Err(self.give_up(listing.kind, listing.path, TOO_LONG))
    }

    pub(super) fn connection<R: DeserializeOwned, N: DeserializeOwned>(
        &mut self,
        connection: &Connection<'_>,
    ) -> Result<Connected<R, N>, Unread> {
        let Connection {
            kind,
            repository,
            number,
            item,
            field,
            ..
        } = *connection;
        let (owner, name) = repository.as_str().split_once('/').unwrap_or_default();
        let locator = format!("POST /graphql repository({repository}).{item}({number}).{field}");
        let mut nodes = Vec::new();
        let mut after = None;
        for page_number in 1..=MAX_GRAPHQL_PAGES {
            let variables =
                json!({ "owner": owner, "name": name, "number": number, "after": after });
            let body = json!({ "query": connection.text, "variables": variables }).to_string();
            let mut query = Query {
                locator: locator.clone(),
                target: Target::GraphQl(&body),
                ..Query::get(kind, "/graphql")
            };
            if page_number > 1 {
                query.locator = format!("{locator} page {page_number}");
            }
            let answer = self.read(&query, |answer| read_nodes(answer, connection))?;
            let (repository, page) = match answer.ok_or(Unread::Source(kind))? {
                ConnectionAnswer::Page(repository, page) => (repository, page),
                ConnectionAnswer::Lacks(field) => return Err(Unread::Field(field)),
            };
            nodes.extend(page.nodes);
            if page.page_info.has_next_page {
                after = page.page_info.end_cursor;
            } else if page.total_count.is_some_and(|total| total > nodes.len()) {
                return Err(self.give_up(kind, &locator, CUT_SHORT));
            } else {
                return Ok(Connected { repository, nodes });
            }
        }
        Err(self.give_up(kind, &locator, TOO_LONG))
    }
}

fn read_page<T: DeserializeOwned>(
    answer: &Answer,
    member: Option<&str>,
) -> Result<Page<T>, String> {
    let body: Value = parse(&answer.body)?;
    let items = match member {
        Some(member) => body.get(member).ok_or(WRONG_SHAPE)?,
        None => &body,
    };
    Ok(Page {
        items: Vec::deserialize(items).map_err(|_| WRONG_SHAPE)?,
        total: body.get("total_count").and_then(Value::as_u64),
        links: answer.header("link").map(str::to_owned),
    })
}

/// Finds the address in `<address>; rel="next"`.
fn next_link(header: &str) -> Option<&str> {
    for link in header.split('<') {
        if let Some((address, parameters)) = link.split_once('>')
            && parameters.contains("rel=\"next\"")
        {
            return Some(address);
        }
    }
    None
}

fn read_nodes<R: DeserializeOwned, N: DeserializeOwned>(
    answer: &Answer,
    connection: &Connection<'_>,
) -> Result<ConnectionAnswer<R, N>, String> {
    let body: Value = parse(&answer.body)?;
    // Data that comes beside an error may be partial.
    if present(&body, "errors").is_some() {
        if answer.is_rate_limit() {
            return Err("the rate limit is used up".into());
        }
        return Err("GraphQL answered with an error".into());
    }
    let data = present(&body, "data").ok_or(WRONG_SHAPE)?;
    let repository = present(data, "repository").unwrap_or(&Value::Null);
    let Some(item) = present(repository, connection.item) else {
        return Ok(ConnectionAnswer::Lacks(connection.item));
    };
    let Some(page) = present(item, connection.field) else {
        return Ok(ConnectionAnswer::Lacks(connection.field));
    };
    Ok(ConnectionAnswer::Page(
        R::deserialize(repository).map_err(|_| WRONG_SHAPE)?,
        NodePage::deserialize(page).map_err(|_| WRONG_SHAPE)?,
    ))
}

fn present<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.get(name).filter(|value| !value.is_null())
}
