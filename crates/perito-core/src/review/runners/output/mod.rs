//! A reader for each runner's own summary.

pub(super) mod go;
pub(super) mod java;
pub(super) mod javascript;
pub(super) mod lines;
pub(super) mod python;
pub(super) mod ruby;
pub(super) mod rust;
pub(super) mod steps;
pub(super) mod tally;

/// The formats that can be told from any other output, and so are looked for under a script.
pub(super) const FORMATS: &[tally::Format] = &[
    python::PYTEST,
    python::UNITTEST,
    python::RUFF,
    python::FLAKE8,
    python::PYLINT,
    python::MYPY,
    python::PYRIGHT,
    python::FORMATTER,
    javascript::JEST,
    javascript::VITEST,
    javascript::MOCHA,
    javascript::AVA,
    javascript::NODE,
    javascript::BUN,
    javascript::DENO,
    javascript::PLAYWRIGHT,
    javascript::ESLINT,
    javascript::BIOME,
    javascript::OXLINT,
    javascript::MARKDOWNLINT,
    javascript::PRETTIER,
    javascript::TSC,
    javascript::VITE,
    go::TEST,
    go::GOTESTSUM,
    go::GOLANGCI_LINT,
    rust::TEST,
    rust::NEXTEST,
    rust::COMPILER,
    rust::RUSTFMT,
    java::MAVEN,
    java::GRADLE,
    ruby::RSPEC,
    ruby::MINITEST,
    ruby::RUBOCOP,
];
