//! The recorder hashes a file once for each change, and gives it the id that git does.

use super::workplace::{TESTS, Workplace};

/// A project in which git notes each file that it hashes, if its name ends in `.bin`.
fn counting_hashes() -> Workplace {
    let place = Workplace::new();
    place.does(
        "git config filter.count.clean 'echo %f >> ../hashed; cat'
         echo '*.bin filter=count' > .git/info/attributes
         mkdir data; head -c 2000000 /dev/zero > data/large.bin; echo one > small.bin
         touch -t 202001010000 data/large.bin small.bin
         git add -A; git commit -qm Data; git branch -f main",
    );
    place.mended();
    place
}

/// The pause lets the files grow old enough for their times to be trusted.
fn look(place: &Workplace) {
    place.does(&format!("sleep 0.05; perito run -- {TESTS}"));
}

#[test]
fn an_unchanged_file_is_not_hashed_again() {
    let place = counting_hashes();
    place.does(
        "echo new > untracked.bin; echo more >> small.bin
         printf x | dd of=data/large.bin conv=notrunc",
    );
    look(&place);
    assert!(place.read("../hashed").contains("untracked.bin"));
    place.does(": > ../hashed; echo '# more' >> refund.py; git config branch.fix.remote origin");
    look(&place);
    place.claude("two").stop("Done.");
    assert_eq!(place.read("../hashed"), "");
    place.ship().passes();
}

#[test]
fn whatever_changes_a_files_id_is_seen() {
    for change in [
        "touch -r data/new.txt ../time; printf 'b\\r\\n' > data/new.txt; touch -r ../time data/new.txt",
        "chmod +x data/new.txt",
        "echo '*.txt text' > .gitattributes",
        "echo '*.txt text' > data/.gitattributes",
        "echo '*.txt text' >> .git/info/attributes",
        "mkdir -p ~/.config/git; echo '*.txt text' > ~/.config/git/attributes",
        "echo '*.txt text' > ~/rules; git config core.attributesFile '~/rules'",
        "git config --global core.autocrlf input",
        "git config filter.count.clean 'tr x y'",
        "git checkout data/large.bin",
        "git commit -qam Large",
        "git rm -q --cached data/large.bin; echo large.bin >> .gitignore",
        "rm data/large.bin",
    ] {
        let place = counting_hashes();
        place.does("printf 'a\\r\\n' > data/new.txt; printf x | dd of=data/large.bin conv=notrunc");
        look(&place);
        place.does(change);
        look(&place);
        let ran = place.ship().gate("");
        assert_eq!(ran.code, 0, "{change}: {ran}");
    }
}
