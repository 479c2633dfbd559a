use std::process::ExitCode;

fn main() -> ExitCode {
    pota_cli::main()
}
