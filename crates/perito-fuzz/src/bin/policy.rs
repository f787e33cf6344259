//! Any bytes as the gate's policy. No policy may exempt the files that decide what the gate asks for.

#![no_main]

use perito_core::ProjectPolicy;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match ProjectPolicy::parse(bytes) {
        Ok(policy) => {
            for path in [
                ProjectPolicy::PATH,
                ProjectPolicy::SIGNERS_PATH,
                "AGENTS.md",
            ] {
                assert!(!policy.is_exempt(path), "{path}");
            }
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
