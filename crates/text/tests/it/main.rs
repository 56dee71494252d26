mod measures;
mod reading;
