/// The system's allocator takes a fifth of a large check, and more where threads wait on it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nodefit::main()
}
