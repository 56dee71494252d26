//! FHIR, as both an import and a live chart read it.
#![no_main]

use jiff::civil::date;
use jiff::tz::TimeZone;
use notewright_chart::Window;

libfuzzer_sys::fuzz_target!(|bundle: &str| {
    if let Ok(live) = notewright_fhir::read_live(bundle, "1", TimeZone::fixed(jiff::tz::offset(-5))) {
        live.record.chart_at(date(2031, 3, 5).into(), Window::Recent);
    }
});
