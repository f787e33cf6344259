//! Prints the report's JSON Schema, or with the argument `typescript`, the library's types.

use std::collections::BTreeMap;

use perito_core::render::ExportedReport;
use perito_js::{ReviewOptions, VerifyOptions};
use schemars::generate::SchemaSettings;
use ts_rs::{Config, TS, TypeVisitor};

fn main() -> Result<(), serde_json::Error> {
    if std::env::args().nth(1).as_deref() == Some("typescript") {
        // No count in a report comes near the largest whole number that JavaScript can hold.
        let mut types = Declarations {
            config: Config::new().with_large_int("number"),
            by_name: BTreeMap::new(),
        };
        types.visit::<ExportedReport<'static>>();
        types.visit::<VerifyOptions>();
        types.visit::<ReviewOptions>();
        println!(
            "{}",
            Vec::from_iter(types.by_name.into_values()).join("\n\n")
        );
    } else {
        let generator = SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator();
        println!(
            "{}",
            serde_json::to_string_pretty(&generator.into_root_schema_for::<ExportedReport<'_>>())?
        );
    }
    Ok(())
}

/// Collects a type's declaration, and those of all the types that it uses.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a type of our own has a path to be written to. A list or a number has none.
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration: String = format!(
            "{}export {}",
            T::docs().unwrap_or_default(),
            T::decl(&self.config)
        );
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}
