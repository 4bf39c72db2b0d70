fn main() -> std::process::ExitCode {
    nodefit::main()
}
