mod context;
mod networks;
mod replicas;
mod runs;
mod site;
mod tuning;
