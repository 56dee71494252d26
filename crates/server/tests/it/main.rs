mod access;
mod client;
mod drafts;
mod notes;
mod patients;
mod ward;
mod wire;
