mod age;
mod dosing;
mod drugs;
mod drugs_at_fda;
mod layout;
mod orders;
mod personal_names;
mod record;
