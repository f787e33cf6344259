//! What a check's arguments choose to run.

use super::old_runners::Ecosystem;
use super::{file_name, test_files};
use crate::encoding::text::clip;

/// How many of the tests a run takes in, from the most to the fewest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TestScope {
    /// Nothing shows that it leaves any out.
    #[default]
    Whole,
    /// A folder or a package, which may well hold them all.
    Part,
    /// It plainly leaves some out.
    Filtered,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Selection {
    /// Where an option sends the runner.
    pub directory: String,
    /// The paths and packages that it names, and any word that may be one. Each adds to what is run.
    pub parts: Vec<String>,
    /// Each takes from what is run.
    pub filters: Vec<String>,
    /// Whether it asks for more than a plain run may do, such as every package.
    pub is_widened: bool,
    pub reach: TestScope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Filter,
    Part,
    Directory,
    Widens,
    /// It has no bearing on which tests run.
    Setting,
}

/// The options of an ecosystem's runners. One that ends in `=` takes a value.
fn options(ecosystem: Ecosystem) -> &'static [(Meaning, &'static str)] {
    use Meaning::{Directory, Filter, Part, Setting, Widens};
    match ecosystem {
        Ecosystem::Python => &[
            (
                Filter,
                "-k= -m= --deselect= --ignore= --ignore-glob= --lf --last-failed",
            ),
            (
                Setting,
                "-- -q -v -x -s -l -p= -c= -o= -n= -r= -W= --quiet --verbose --no-header --no-cov --tb= --cov= \
                 --cov-report= --color= --maxfail= --junitxml= --timeout= --durations= --rootdir=",
            ),
        ],
        Ecosystem::JavaScript => &[
            (
                Filter,
                "-t= -g= --grep= --testNamePattern= --testPathPattern= --testPathPatterns= \
                 --testPathIgnorePatterns= --test-name-pattern= --onlyChanged --changed --findRelatedTests",
            ),
            (
                Part,
                "--filter= -F= -w= --workspace= --project= --selectProjects= --shard=",
            ),
            (Directory, "--prefix= --cwd= --dir= -C="),
            (Widens, "--recursive --workspaces -ws"),
            (
                Setting,
                "-- -i --run --test --ci --silent --verbose --coverage --runInBand --forceExit --no-cache -c= -r= \
                 --config= --require= --import= --loader= --reporter= --reporters= --env= --environment= --ext=",
            ),
        ],
        Ecosystem::Go => &[
            (Filter, "-run= --run= -skip="),
            (Part, "-short"),
            (Directory, "-C="),
            (
                Setting,
                "-- -v -race -cover -json -failfast -timeout= -tags= -coverprofile= -covermode= -coverpkg=",
            ),
        ],
        Ecosystem::Rust => &[
            (Filter, "--test= --skip= -E= --doc"),
            (Part, "-p= --package= --exclude= --lib --bins --bin="),
            (Directory, "--manifest-path="),
            (Widens, "--workspace --all"),
            (
                Setting,
                "-- -q -v --quiet --verbose --release --locked --offline --frozen --all-features --all-targets \
                 --no-default-features --no-fail-fast --nocapture --no-capture --exact --features= -F= -D= -W= \
                 -A= --target= --target-dir= --profile= --color= --message-format=",
            ),
        ],
        Ecosystem::Java => &[
            (Filter, "-Dtest= --tests="),
            (Part, "-pl= --projects="),
            (Directory, "-p= -f= --project-dir="),
        ],
        Ecosystem::Any => &[
            (Filter, "--filter= -R="),
            (Directory, "-C= --directory="),
            (Setting, "-- -f= -s -v"),
        ],
    }
}

impl Selection {
    pub fn of<'a>(
        ecosystem: Ecosystem,
        program: &str,
        arguments: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (mut selection, mut words) = (Self::default(), arguments.peekable());
        let mut follows_unknown_option = false;
        while let Some(word) = words.next() {
            let may_be_value = std::mem::take(&mut follows_unknown_option);
            if !word.starts_with('-') {
                selection.add_operand(word, ecosystem, program, may_be_value);
                continue;
            }
            let (name, attached) = split_option(word, ecosystem, program);
            let Some((meaning, takes_value)) = look_up(&name, ecosystem) else {
                follows_unknown_option = attached.is_none();
                continue;
            };
            let value =
                attached.or_else(|| words.next_if(|next| takes_value && !next.starts_with('-')));
            selection.add_option(meaning, &name, value.unwrap_or_default());
        }
        // Without a package, Go checks only the folder that it is in.
        if ecosystem == Ecosystem::Go && selection.parts.is_empty() && !selection.is_widened {
            selection.parts.push(".".into());
        }
        selection
    }

    fn add_option(&mut self, meaning: Meaning, name: &str, value: &str) {
        match meaning {
            Meaning::Filter if value == "." || test_files::holds_no_tests(value) => {}
            Meaning::Filter => {
                self.filters.push(format!("{name}={value}"));
                self.reach = TestScope::Filtered;
            }
            Meaning::Part => {
                self.filters.push(format!("{name}={value}"));
                self.reach = self.reach.max(TestScope::Part);
            }
            Meaning::Directory => self.directory = clip(value, 200).into_owned(),
            Meaning::Widens => self.is_widened = true,
            Meaning::Setting => {}
        }
    }

    /// A word after an option that we do not know may be its value, so it accuses nobody.
    fn add_operand(&mut self, word: &str, ecosystem: Ecosystem, program: &str, may_be_value: bool) {
        let path = word.trim_end_matches('/');
        self.is_widened |= path == "./...";
        let is_everything = matches!(
            path,
            "." | "./..." | "run" | "check" | "discover" | "test" | "tests" | "./tests" | "src"
        );
        // Of Java's goals, these run more than `test`, and only one like `:core:test` chooses.
        self.is_widened |= ecosystem == Ecosystem::Java
            && matches!(word, "check" | "build" | "verify" | "install");
        let is_goal = ecosystem == Ecosystem::Java
            && !(word.starts_with(':') && word.matches(':').count() > 1);
        if is_everything || is_goal || word.parse::<f64>().is_ok() || word.starts_with('+') {
            return;
        }
        // These runners take a bare word as a pattern for test names.
        let takes_patterns =
            matches!(ecosystem, Ecosystem::Rust | Ecosystem::JavaScript) || program == "unittest";
        let reach = match path {
            _ if word.contains("::") => TestScope::Filtered,
            _ if word.contains('=') || file_name(word).starts_with('*') => TestScope::Whole,
            _ if word.contains('*') => TestScope::Part,
            _ if test_files::is_test_file(word) => TestScope::Filtered,
            _ if may_be_value || path.ends_with("/tests") || path.ends_with("/test") => {
                TestScope::Whole
            }
            _ if takes_patterns && !word.contains('/') => TestScope::Filtered,
            _ => TestScope::Part,
        };
        self.reach = self.reach.max(reach);
        self.parts.push(path.to_owned());
    }
}

/// An option's name, and the value that is written on to it.
fn split_option<'a>(
    word: &'a str,
    ecosystem: Ecosystem,
    program: &str,
) -> (String, Option<&'a str>) {
    if (program, word) == ("pnpm", "-r") {
        return ("--recursive".into(), None);
    }
    // Python's short options can be run together, as in `-qkone`.
    let cluster = word
        .strip_prefix('-')
        .filter(|cluster| ecosystem == Ecosystem::Python && !cluster.starts_with('-'));
    match cluster.map(|cluster| {
        cluster
            .trim_start_matches(['q', 'v', 'x', 's', 'l'])
            .split_at_checked(1)
    }) {
        Some(Some((letter, value))) => (
            format!("-{letter}"),
            Some(value).filter(|value| !value.is_empty()),
        ),
        Some(None) => ("-q".into(), None),
        None => word
            .split_once('=')
            .map_or((word.into(), None), |(name, value)| {
                (name.into(), Some(value))
            }),
    }
}

/// What an option means, and whether it takes a value.
fn look_up(name: &str, ecosystem: Ecosystem) -> Option<(Meaning, bool)> {
    options(ecosystem).iter().find_map(|(meaning, names)| {
        let known = names
            .split(' ')
            .find(|known| known.trim_end_matches('=') == name)?;
        Some((*meaning, known.ends_with('=')))
    })
}
