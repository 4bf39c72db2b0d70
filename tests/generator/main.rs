//! Prints a case a line, to be recorded against a real control plane: `cargo run --example cases -- FIRST LAST`.

mod cases;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seeds: Vec<u64> = std::env::args().skip(1).map(|seed| seed.parse()).collect::<Result<_, _>>()?;
    let [first, last] = seeds[..] else { return Err("give the first and the last seed".into()) };
    (first..=last).for_each(|seed| println!("{}", cases::case(seed)));
    Ok(())
}
