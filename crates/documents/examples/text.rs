//! Prints what a document's text would be stored as: `cargo run -p notewright-documents --example text FILE`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a file")?;
    let document = notewright_documents::read(&std::fs::read(path)?, "").map_err(|it| it.reason())?;
    if let Some(header) = &document.header {
        println!("{header:#?}");
    }
    println!("{}", document.text);
    Ok(())
}
