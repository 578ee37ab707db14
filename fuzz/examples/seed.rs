//! Starts the corpora from the test files, and from any containers given as arguments.

use dxparity_fuzz::cases::{CASES, DUMP};
use dxparity_translator::{Dxbc, assemble};
use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut containers = env::args_os().skip(1).map(fs::read).collect::<Result<Vec<_>, _>>()?;
    for listing in fs::read_dir(root.join("../translator/tests/listings"))? {
        containers.push(assemble(&fs::read_to_string(listing?.path())?)?);
    }
    for (number, container) in containers.iter().enumerate() {
        let shader = Dxbc::parse_ignoring_checksum(container)?;
        let code = shader.chunks().find(|chunk| chunk.is_program()).ok_or("no program")?.payload;
        let listing = shader.to_string();
        for (target, seed) in
            [("container", &container[..]), ("decoder", code), ("assembler", listing.as_bytes())]
        {
            let folder = root.join("corpus").join(target);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    let cases = CASES.map(|(name, text)| ("case", name, text));
    for (target, name, text) in cases.into_iter().chain([("dump", "seed", DUMP)]) {
        let folder = root.join("corpus").join(target);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}
