mod age;
mod drugs;
mod drugs_at_fda;
mod measures;
mod orders;
mod personal_names;
mod record;
