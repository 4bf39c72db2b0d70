//! nodefit says before an install whether every pod will have a node. `docs/architecture.md` is the map.

mod check;
mod cli;
mod cluster;
mod config;
mod drill;
mod fix;
mod inventory;
mod manifest;
mod model;
mod operator;
mod placement;
mod profile;
mod report;
mod rules;
#[cfg(test)]
mod schemas;
mod source;

fn main() -> std::process::ExitCode {
    cli::main()
}
