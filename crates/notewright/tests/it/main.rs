mod custody;
mod eval;
mod faults;
mod learning;
mod records;
mod review;
mod site;
mod training;
