//! Prints a case a line, to be recorded against a real control plane: `cargo run --example cases -- [tight] FIRST LAST`.

mod cases;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1).peekable();
    let case = if args.next_if_eq("tight").is_some() { cases::tight_case } else { cases::case };
    let seeds: Vec<u64> = args.map(|seed| seed.parse()).collect::<Result<_, _>>()?;
    let [first, last] = seeds[..] else { return Err("give the first and the last seed".into()) };
    (first..=last).for_each(|seed| println!("{}", case(seed)));
    Ok(())
}
