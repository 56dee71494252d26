mod custody;
mod eval;
mod learning;
mod records;
mod review;
mod rounds;
mod site;
mod training;
