mod identifiers;
mod measures;
mod reading;
mod real_data;
