mod context;
mod networks;
mod runs;
mod site;
mod tuning;
