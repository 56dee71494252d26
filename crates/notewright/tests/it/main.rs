mod backups;
mod custody;
mod damage;
mod duplicates;
mod ehr_check;
mod eval;
mod faults;
mod first_release;
mod forgetting;
#[cfg(unix)]
mod kills;
mod learning;
mod records;
#[cfg(target_os = "linux")]
mod replicas;
mod review;
mod rounds;
mod running;
mod site;
mod training;
