//! Signed notes on their way into servers that behave as each vendor's documents say.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use notewright_chart::Chart;
use notewright_connect::Callback;
use notewright_engine::serving::limits::Capacity;
use notewright_engine::serving::{
    Activity, Caller, Edit, Error, Neighbours, Settings, Signature, Site, start_chores,
};
use notewright_engine::{Assistant, AssistantError, OpenNote, Reviewer};
use notewright_store::DeliveryState::{Delivered, Refused, Waiting};
use notewright_store::{Delivery, Lifetimes, Workspace, testing};
use notewright_test_ehr::{Answer, Fault, PATIENT, Request, TestEhr, Vendor};
use tokio::sync::oneshot;

struct Ward {
    ehr: TestEhr,
    site: Arc<Site>,
    _running: (oneshot::Sender<()>, tempfile::TempDir),
}

struct NoAssistant;

impl Assistant for NoAssistant {
    fn open(&self, _: &str, _: &Chart) -> Result<Box<dyn OpenNote>, AssistantError> {
        Err("unused".into())
    }

    fn reviewer(&self, _: &str, _: &Chart) -> Result<Box<dyn Reviewer>, AssistantError> {
        Err("unused".into())
    }

    fn refresh(&self) -> Result<bool, AssistantError> {
        Ok(false)
    }
}

impl Ward {
    fn of(vendor: Vendor) -> Self {
        Self::configured(vendor, &format!("vendor = '{}'\ntimeout_seconds = 2", vendor.name()))
    }

    fn configured(vendor: Vendor, settings: &str) -> Self {
        let (ehr, folder) = (TestEhr::start(vendor), tempfile::tempdir().unwrap());
        let config =
            toml::from_str(&format!("fhir_url = '{}'\nclient_id = 'notes'\n{settings}", ehr.base)).unwrap();
        let neighbours = Neighbours::new(None, &[config], &ehr.base.parse().unwrap()).unwrap();
        let hour = SignedDuration::from_hours(1);
        let settings = Settings {
            window: Default::default(),
            lifetimes: Lifetimes { idle: hour, longest: hour },
            capacity: Capacity { cache_megabytes: 1, open_notes: 1.try_into().unwrap(), queue: 1 },
        };
        let workspace = Workspace::open(testing::location(&folder)).unwrap();
        let site = Arc::new(Site::new(workspace, Box::new(NoAssistant), neighbours, settings).unwrap());
        let ((running, stopped), served) = (oneshot::channel(), site.clone());
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
                start_chores(&served);
                stopped.await.ok();
            });
        });
        Self { ehr, site, _running: (running, folder) }
    }

    fn launch(&self, user: &str) -> Caller {
        let departure = self.site.sign_in.begin_launch(&self.ehr.base, user).unwrap();
        let code = self.ehr.authorize(&departure.redirect.url).unwrap();
        let token = self
            .site
            .sign_in
            .finish(&departure.party, Callback { code, verifier: departure.redirect.verifier });
        self.site.sessions.identify(&token.unwrap(), Activity::Use).unwrap()
    }

    fn sign(&self, author: &Caller, id: &str, text: &str) {
        self.sign_as(author, id, (text, "Progress"), None);
    }

    fn sign_as(&self, author: &Caller, id: &str, (text, note_type): (&str, &str), amends: Option<&str>) {
        let (patient, note_type, text, marks) = (PATIENT.into(), note_type.into(), text.into(), "[]".into());
        let edit = Edit { patient, amends: amends.map(Into::into), note_type, text, marks, revision: 0 };
        let revision = self.site.saved_notes.save(author, id, edit).unwrap();
        self.site
            .signing
            .sign(author, id, Signature { revision, may_have_blanks: false, encounter: None })
            .unwrap();
    }

    fn delivery_once(&self, reader: &Caller, id: &str, holds: impl Fn(&Delivery) -> bool) -> Delivery {
        let start = Instant::now();
        loop {
            let notes = self.site.saved_notes.list(reader, None).unwrap();
            let delivery = notes.into_iter().find(|(it, _)| it.id == id).unwrap().0.delivery.unwrap();
            if holds(&delivery) {
                return delivery;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "{delivery:?}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    fn ended(&self, reader: &Caller, id: &str) -> Delivery {
        self.delivery_once(reader, id, |it| it.state != Waiting)
    }

    fn on_create(&self, fault: impl Fn(usize) -> Fault + Send + Sync + 'static) {
        let count = AtomicUsize::new(0);
        self.ehr.set_fault(
            move |it| if it.creates_note() { fault(count.fetch_add(1, Relaxed)) } else { Fault::None },
        );
    }

    fn requests(&self, holds: impl Fn(&Request) -> bool) -> usize {
        self.ehr.state().requests.iter().filter(|it| holds(it)).count()
    }
}

#[test]
fn a_note_and_its_addendum_are_filed_with_each_vendor() {
    for vendor in Vendor::ALL {
        let ward = Ward::of(vendor);
        let ann = ward.launch("Ann");
        ward.sign_as(&ann, "a", ("Stable.", "Post-operative note"), None);
        ward.sign_as(&ann, "b", ("A fever.", "Post-operative note addendum"), Some("a"));
        assert_eq!(ward.ended(&ann, "b").state, Delivered, "{vendor:?}");
        let (texts, filed) = (ward.ehr.filed_texts(), ward.ehr.state().filed.clone());
        assert!(filed.iter().all(|it| it["type"]["coding"][0]["code"] == "11506-3") && texts[0] == "Stable.");
        if vendor == Vendor::Standard {
            assert!(
                texts[1] == "A fever."
                    && filed[1]["relatesTo"][0]["target"]["reference"] == "DocumentReference/2"
            );
        } else {
            assert!(
                texts[1].starts_with("Addendum to: Post-operative note, signed 20")
                    && texts[1].ends_with("by Dr Ann\n\nA fever.")
            );
        }
    }
}

#[test]
fn fifty_lost_answers_double_no_note_and_lose_none() {
    let run = |vendor| {
        let ward = Ward::of(vendor);
        // Of the first sixty, one in six is not even stored. Texts repeat, and one begins another.
        ward.on_create(|number| match number {
            60.. => Fault::None,
            _ if number % 6 == 0 => Fault::LosesRequest,
            _ => Fault::LosesAnswer,
        });
        let (ann, mut texts) =
            (ward.launch("Ann"), Vec::from_iter((0..60).map(|it| format!("Day {} of care", it / 2))));
        texts.iter().enumerate().for_each(|(id, text)| ward.sign(&ann, &id.to_string(), text));
        let in_doubt: Vec<_> =
            (0..60).map(|it| it.to_string()).filter(|id| ward.ended(&ann, id).is_in_doubt()).collect();
        assert_eq!(in_doubt.len(), if vendor == Vendor::Standard { 0 } else { 10 }, "{vendor:?}");
        for id in in_doubt {
            ward.site.signing.deliver_again(&ann, &id, Some(false), None).unwrap();
            assert_eq!(ward.ended(&ann, &id).state, Delivered);
        }
        let mut filed = ward.ehr.filed_texts();
        filed.sort();
        texts.sort();
        assert_eq!(filed, texts, "{vendor:?}");
    };
    std::thread::scope(|scope| {
        Vendor::ALL.into_iter().for_each(|vendor| drop(scope.spawn(move || run(vendor))))
    });
}

#[test]
fn a_note_that_no_search_shows_is_sent_again_only_on_its_authors_word() {
    // Unnamed, the server's metadata must show that it has no conditional create.
    for ward in [Ward::of(Vendor::Epic), Ward::configured(Vendor::Epic, "timeout_seconds = 2")] {
        ward.ehr.state().hides_new_notes = true;
        ward.on_create(|_| Fault::LosesAnswer);
        let ann = ward.launch("Ann");
        ward.sign(&ann, "a", "Stable.");
        assert!(ward.ended(&ann, "a").is_in_doubt());
        ward.site.signing.deliver_again(&ann, "a", None, None).unwrap();
        assert!(ward.ended(&ann, "a").is_in_doubt() && ward.ended(&ward.launch("Ann"), "a").is_in_doubt());
        let by_another = ward.site.signing.deliver_again(&ward.launch("Bo"), "a", Some(false), None);
        assert!(matches!(by_another, Err(Error::NotTheAuthor)));
        ward.site.signing.deliver_again(&ann, "a", Some(true), None).unwrap();
        assert_eq!((ward.ended(&ann, "a").state, ward.requests(Request::creates_note)), (Delivered, 1));
    }
}

#[test]
fn a_refusal_gives_its_reason_to_the_author_alone_and_sending_again_sends() {
    let ward = Ward::of(Vendor::Oracle);
    ward.on_create(|number| {
        if number == 0 { Fault::Answers(Answer::refusal(422, "The stay is closed.")) } else { Fault::None }
    });
    let ann = ward.launch("Ann");
    ward.sign(&ann, "a", "Stable.");
    let refused = ward.ended(&ann, "a");
    assert!(
        refused.state == Refused
            && !refused.is_in_doubt()
            && refused.detail.ends_with("It says: The stay is closed.")
    );
    assert_eq!(ward.ended(&ward.launch("Bo"), "a").detail, "");
    assert_eq!(ward.ended(&ward.launch("Ann"), "a"), refused);
    ward.site.signing.deliver_again(&ann, "a", None, None).unwrap();
    assert_eq!((ward.ended(&ann, "a").state, ward.ehr.filed_texts().len()), (Delivered, 1));
}

#[test]
fn a_note_without_an_encounter_goes_once_one_of_the_patients_is_chosen() {
    let ward = Ward::of(Vendor::Epic);
    ward.ehr.state().encounter = None;
    let ann = ward.launch("Ann");
    let prospects = ward.site.signing.prospects(&ann, "Progress").unwrap();
    assert_eq!(Vec::from_iter(prospects.encounters.iter().map(|it| &it.id)), ["stay", "visit"]);
    ward.sign(&ann, "a", "Stable.");
    assert_eq!(ward.ended(&ann, "a").detail, prospects.obstacles[0].to_string());
    let choose = |id: &str| ward.site.signing.deliver_again(&ann, "a", None, Some(id.into()));
    assert!(matches!(choose("anothers"), Err(Error::NoSuchEncounter)));
    choose("visit").unwrap();
    ward.sign_as(&ann, "b", ("A fever.", "Progress addendum"), Some("a"));
    assert_eq!(ward.ended(&ann, "b").state, Delivered);
    assert!(
        ward.ehr
            .state()
            .filed
            .iter()
            .all(|it| it["context"]["encounter"][0]["reference"] == "Encounter/visit")
    );
}

#[test]
fn a_busy_token_endpoint_or_server_means_waiting() {
    let ward = Ward::of(Vendor::Epic);
    ward.ehr.state().token_seconds = 0;
    let ann = ward.launch("Ann");
    ward.ehr.set_fault(|it| match it.path.as_str() {
        "/token" => Fault::Answers(Answer {
            status: 503,
            header: None,
            body: serde_json::json!({ "error": "temporarily_unavailable" }),
        }),
        _ => Fault::None,
    });
    ward.sign(&ann, "a", "Stable.");
    assert_eq!(ward.delivery_once(&ann, "a", |it| !it.detail.is_empty()).state, Waiting);
    let busy = |status| {
        Fault::Answers(Answer {
            header: Some(("Retry-After", "1".into())),
            ..Answer::refusal(status, "busy")
        })
    };
    ward.on_create(move |number| [429, 503].get(number).map_or(Fault::None, |&status| busy(status)));
    assert_eq!((ward.ended(&ann, "a").state, ward.ehr.filed_texts().len()), (Delivered, 1));
}

#[test]
fn one_users_slow_renewal_delays_no_other() {
    let ward = Ward::configured(Vendor::Standard, "timeout_seconds = 600");
    ward.ehr.state().token_seconds = 0;
    let (ann, bo, gate) = (ward.launch("Ann"), ward.launch("Bo"), Arc::new(Barrier::new(2)));
    let held = gate.clone();
    ward.ehr.set_fault(move |it| {
        if String::from_utf8_lossy(&it.body).contains("refresh_token=Ann") {
            held.wait();
            held.wait();
        }
        Fault::None
    });
    ward.sign(&ann, "a", "Slow.");
    gate.wait();
    ward.sign(&bo, "b", "Quick.");
    assert_eq!(ward.ended(&bo, "b").state, Delivered);
    gate.wait();
    assert_eq!(ward.ended(&ann, "a").state, Delivered);
}
