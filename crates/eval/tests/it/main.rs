mod inpatients;
mod rouge;
mod site;
