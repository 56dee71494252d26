//! A vendor's test server for the browser tests. It prints its address, and then obeys each line of its input and
//! answers with the filed notes, as JSON.
//!
//! Usage: `test_ehr VENDOR`

use notewright_test_ehr::{Fault, TestEhr, Vendor};

fn main() {
    let name = std::env::args().nth(1);
    let ehr =
        TestEhr::start(Vendor::ALL.into_iter().find(|it| Some(it.name()) == name).expect("a vendor's name"));
    println!("{}", ehr.base);
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.as_str() {
            "name no encounter" => ehr.state().encounter = None,
            "grant no writing" => ehr.state().grants_writing = false,
            "lose notes" => {
                ehr.set_fault(|it| if it.creates_note() { Fault::LosesRequest } else { Fault::None })
            }
            "behave" => ehr.set_fault(|_| Fault::None),
            _ => {}
        }
        println!("{}", serde_json::json!(ehr.state().filed));
    }
}
