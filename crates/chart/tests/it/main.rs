mod age;
mod drugs;
mod drugs_at_fda;
mod measures;
mod personal_names;
mod record;
