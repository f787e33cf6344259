//! Looks in a chain for a head that the receiver noted earlier.

use perito_evidence::formats::testigo::head::Head;

use crate::report::{Check, CheckCode};
use crate::work::session::chain::Chain;

pub(crate) fn check(chain: &Chain, Head { seq, hash }: Head) -> Check {
    let fail = |message: String| Check::fail(CheckCode::Head, message);
    let Some(position) = chain.position(seq) else {
        return fail(format!("The evidence does not hold event #{seq}."));
    };
    if let Some(links) = chain.events.get(position).and_then(|event| event.links)
        && links.hash != hash
    {
        return fail(format!(
            "Event #{seq} has the hash {}, not {}",
            links.hash.short(),
            hash.short()
        ));
    }
    if !chain.is_proven(position) {
        return fail(format!(
            "Event #{seq} is withheld, and a stub or a redacted line can claim any hash."
        ));
    }
    let mut withheld = chain.positions(|event| !event.is_proven());
    let reach = match withheld.rfind(|withheld| *withheld < position) {
        Some(withheld) => format!(
            "only to the nearest withheld event, #{}",
            chain.seq(withheld)
        ),
        None => format!("to the first event here, #{}", chain.first_seq),
    };
    Check::pass(
        CheckCode::Head,
        format!(
            "Event #{seq} has that hash. This binds the chain back {reach}, and nothing after #{seq}."
        ),
    )
}
