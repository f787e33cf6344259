//! Caps on input. When input exceeds a cap, Perito stops at once and names the cap. Within the caps,
//! time and memory grow linearly with the input.

/// The largest file. Offsets into a file are 32 bits wide, and a browser tab can hold this much.
pub const FILE_BYTES: u64 = 512 * 1024 * 1024;
/// The deepest nesting of JSON arrays and objects. It bounds recursion.
pub const JSON_DEPTH: usize = 128;
/// The most names and values in one JSON text. It bounds the memory that the parser needs. Real
/// evidence has fewer, even in a file of the largest size.
pub const JSON_VALUES: usize = 32_000_000;
/// The most events in one packet or ledger. A file of the largest size has fewer, even if it is
/// filled with the shortest real events.
pub const EVENTS: usize = 3_000_000;
/// The most lines in a file of envelopes, each of which gets a report.
pub const ENVELOPES: usize = 10_000;
/// The most signatures on one envelope. Each costs a pass over the payload for every named key.
pub const SIGNATURES: usize = 16;
/// The most timestamp tokens beside one signature. Each costs a search for a certificate path.
pub const TOKENS_PER_SIGNATURE: usize = 8;
/// The most log entries, timestamps or certificates in one Sigstore bundle, and the most log timestamps
/// that are read in its certificate. Real ones have at most three of each.
pub const BUNDLE_PROOFS: usize = 8;
/// The most signatures on a log's checkpoint: the log's own, and those of its witnesses.
pub const CHECKPOINT_SIGNATURES: usize = 100;
/// The most Sigstore trusted roots in one file. A bundle is checked against each in turn.
pub const SIGSTORE_ROOTS: usize = 16;
/// After this many malformed entries, the rest of a packet or ledger is not read. It is invalid
/// already, and a file of junk would otherwise take hundreds of times its size in memory.
pub const MALFORMED_EVENTS: usize = 100;
/// The largest RFC 3161 token. Real ones are under 10 KiB.
pub const TOKEN_BYTES: usize = 256 * 1024;
/// The most certificates in one token. Real ones carry at most four.
pub const TOKEN_CERTIFICATES: usize = 32;
/// The most certificates from a token's signer to an anchor, both included.
pub const PATH_LENGTH: usize = 8;
/// The most certificate signatures checked in the search for one path.
pub const PATH_SIGNATURES: usize = 100;
/// The most recorded commits of one piece of evidence that may disagree with a repository before the
/// rest are left unchecked. Explaining one disagreement costs a pass over all of that commit's files.
pub const COMMIT_DISAGREEMENTS: usize = 100;
/// The largest key file, signer list, certificate file or detached signature.
pub const TRUST_FILE_BYTES: u64 = 4 * 1024 * 1024;
/// The most unusable lines of a signer list that each get a warning. The rest are only counted, so
/// that a wrong file does not bury the verdict.
pub const SIGNER_LIST_WARNINGS: usize = 5;
/// The largest file that is also read as text when evidence is compared with it.
pub const REPORT_BYTES: u64 = 8 * 1024 * 1024;
/// The most references, tests, closing issues, or events of one issue in a Dunstan record. The row for
/// each reference repeats the other lists, so without a cap the rows would grow quadratically.
pub const RECORD_LIST: usize = 256;
/// How many lines at the start of a file are searched for one that marks it as a transcript. Real ones
/// start with at most a few dozen lines of bookkeeping.
pub const TRANSCRIPT_HEADER_LINES: usize = 2_000;
/// The most that a compressed transcript is decoded to. A file of a few megabytes could otherwise take hours.
pub const DECOMPRESSED_BYTES: u64 = 16 * 1024 * 1024 * 1024;
/// How much of a transcript's latest command output is kept where its story may be shown. The review has
/// read the earlier output before that is dropped.
pub const OUTPUT_BYTES_IN_A_STORY: usize = 256 * 1024 * 1024;
/// The same where only the report is wanted. Most sessions have less, and so are read only once.
pub const OUTPUT_BYTES_IN_A_REVIEW: usize = 8 * 1024 * 1024;
/// The most files that a forked session's history is followed through. Each stays open meanwhile.
pub const FORK_DEPTH: usize = 64;
/// The longest script of Codex's that is searched for its calls, since the search takes many times the
/// script's size in memory. A longer one counts as an unknown action.
pub const SCRIPT_BYTES: usize = 1024 * 1024;
/// The longest recorded command that is read. The rules cannot tell what a longer one did.
pub const COMMAND_BYTES: usize = 256 * 1024;
/// The deepest nesting of groups, conditionals and `$(…)` that is followed in a recorded command.
pub const SHELL_DEPTH: usize = 24;
/// The most checks that are read in one command line. Each is compared with all the others.
pub const CHECKS_PER_COMMAND: usize = 32;
/// The most findings of one rule and severity that a report lists. One more says how many were left out.
pub const FINDINGS_PER_RULE: usize = 1000;
/// The largest policy file. Its patterns are compiled, which takes many times their size in memory.
pub const POLICY_BYTES: usize = 256 * 1024;
/// The largest changed file whose text the gate reads for findings. The rules cannot tell what changed in
/// a larger one, which is generated code or data.
pub const DIFFED_FILE_BYTES: u64 = 16 * 1024 * 1024;

/// Signatures tried on one file, where several have its name. Each try reads the file again.
pub const SIGNATURES_TRIED: usize = 200;

/// Files that are named as not matching one attestation. A folder may hold a whole project.
pub const MISMATCHES_NAMED: usize = 6;
