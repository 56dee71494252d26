//! No file of the server or the engine imports, directly or not, a file that imports it.
//!
//! Declaring a module or re-exporting an item is no import: a name counts for the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// A path from the crate's root.
type Names = Vec<String>;

struct File {
    /// Every path that it mentions, as if written in the file itself.
    mentioned: Vec<Names>,
    /// What its `use` items bring into scope.
    used: Vec<Names>,
}

#[test]
fn no_file_of_the_server_or_the_engine_is_in_a_circle() {
    for name in ["server", "engine"] {
        let mut sources = BTreeMap::new();
        read_folder(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"),
            &[],
            &mut sources,
        );
        assert!(sources.len() > 20, "{name}");
        assert_eq!(in_circles(&sources), [""; 0], "{name}");
    }
}

#[test]
fn a_circle_is_found_through_groups_re_exports_and_inline_paths() {
    let sources = |last: &str| {
        let files = [
            ("", "mod a; mod b; pub use a::A;"),
            ("a", "use crate::{b::{self, c::C}}; pub struct A;"),
            ("b", "pub mod c; fn f() { c::g() }"),
            ("b c", last),
        ];
        files
            .map(|(module, text)| (module.split_whitespace().map(String::from).collect(), text.to_owned()))
            .into()
    };
    assert_eq!(in_circles(&sources("pub struct C; // crate::A")), [""; 0]);
    assert_eq!(in_circles(&sources("fn g() -> super::super::A {}")), ["a", "b", "b::c"]);
}

fn read_folder(folder: &Path, module: &[String], sources: &mut BTreeMap<Names, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module =
            if stem == "mod" || stem == "lib" { module.to_vec() } else { [module, &[stem]].concat() };
        if path.is_dir() {
            read_folder(&path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.insert(module, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The modules that reach themselves.
fn in_circles(sources: &BTreeMap<Names, String>) -> Vec<String> {
    let files: BTreeMap<_, _> =
        sources.iter().map(|(module, text)| (module.clone(), File::of(text))).collect();
    let imports = |module: &Names| -> BTreeSet<Names> {
        let found = files[module].mentioned.iter().map(|path| definer(&files, module.clone(), path));
        found.filter(|other| other != module).collect()
    };
    let imports: BTreeMap<_, _> = files.keys().map(|module| (module, imports(module))).collect();
    let reaches_itself = |start: &&Names| {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&imports[start]));
        while let Some(module) = next.pop() {
            if seen.insert(module) {
                next.extend(&imports[module]);
            }
        }
        seen.contains(start)
    };
    files.keys().filter(reaches_itself).map(|module| module.join("::")).collect()
}

/// The file in which a path that is written in `module` ends.
fn definer(files: &BTreeMap<Names, File>, mut module: Names, path: &[String]) -> Names {
    for (place, name) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ => {
                let brought =
                    files[&module].used.iter().find(|used| used.len() > 1 && used.last() == Some(name));
                return match brought.filter(|_| place > 0) {
                    Some(used) => definer(files, module, used),
                    None => module,
                };
            }
        }
    }
    module
}

impl File {
    fn of(text: &str) -> Self {
        static PATTERNS: std::sync::LazyLock<[Regex; 4]> = std::sync::LazyLock::new(|| {
            let not_code = r#"//.*|pub\(in [^)]*\)|#\[cfg\(test\)\]\s*mod \w+ \{[\s\S]*"#;
            let (item, group) = (r"(pub(?:\(\w+\))? +)?\buse ([^;]+);", r"([\w:]*)\{([^{}]*)\}");
            [not_code, item, group, r"\w+(?:::\w+)+"].map(|pattern| Regex::new(pattern).unwrap())
        });
        let [not_code, item, group, path] = &*PATTERNS;
        let paths = |text: &str| -> Vec<Names> {
            path.find_iter(text).map(|found| found.as_str().split("::").map(String::from).collect()).collect()
        };
        let code = not_code.replace_all(text, "");
        let mut file = Self { mentioned: paths(&item.replace_all(&code, "")), used: Vec::new() };
        for found in item.captures_iter(&code) {
            let mut list = found[2].to_owned();
            while let Some(inner) = group.captures(&list) {
                let flat: Vec<_> = inner[2].split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
                let flat: Vec<_> = flat.iter().map(|it| format!("{}{it}", &inner[1])).collect();
                list = list.replacen(&inner[0], &flat.join(","), 1);
            }
            file.used.extend(paths(&list));
            if found.get(1).is_none() {
                file.mentioned.extend(paths(&list));
            }
        }
        file
    }
}
