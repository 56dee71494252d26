use notewright_chart::is_personal_name;

#[test]
fn names_count_in_any_case_but_ordinary_words_do_not() {
    for name in ["Maria", "NGUYEN", "okafor", "O’Brien", "Patel's", "José"] {
        assert!(is_personal_name(name), "{name}");
    }
    for word in ["White", "Long", "Will", "Foley", "April", "Patient", ""] {
        assert!(!is_personal_name(word), "{word}");
    }
}
