mod custody;
mod eval;
mod learning;
mod records;
mod review;
mod site;
mod training;
