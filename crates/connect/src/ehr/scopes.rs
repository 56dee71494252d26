//! SMART's scopes for resources, in the spellings of versions 1 and 2.

/// Whether the scope lets `resource` be created (c), read (r) or searched (s).
pub fn allows(scope: &str, resource: &str, action: char) -> bool {
    parts_of(scope)
        .is_some_and(|(_, kind, actions)| (kind == "*" || kind == resource) && actions.contains(action))
}

/// Whether a server that lists `offered` takes `wanted`.
pub fn covers(offered: &str, wanted: &str) -> bool {
    match parts_of(offered).zip(parts_of(wanted)) {
        Some(((level, "*", _), (wanted_level, kind, actions))) => {
            level == wanted_level && actions.chars().all(|action| allows(offered, kind, action))
        }
        _ => offered == wanted,
    }
}

/// Its level, its resource type, and its actions as version 2 spells them.
pub fn parts_of(scope: &str) -> Option<(&str, &str, &str)> {
    let scope = scope.split('?').next()?;
    let (level, rest) = scope.split_once('/').unwrap_or(("", scope));
    let (kind, actions) = rest.split_once('.')?;
    let actions = match actions.to_lowercase().as_str() {
        "read" | "search" => "rs",
        "write" | "create" => "cud",
        "*" => "cruds",
        _ if actions.chars().all(|it| "cruds".contains(it)) => actions,
        _ => return None,
    };
    Some((level, kind, actions))
}

#[test]
fn writing_is_recognised_in_every_spelling() {
    let writes = |scope: &str| allows(scope, "DocumentReference", 'c');
    let yes = "patient/DocumentReference.c user/DocumentReference.write user/*.* patient/*.cruds DocumentReference.Create";
    let no = "patient/DocumentReference.rs patient/*.read user/Patient.c user/DocumentReference.$docref launch/patient";
    assert!(yes.split(' ').all(writes) && !no.split(' ').any(writes));
}
