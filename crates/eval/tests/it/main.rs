mod rouge;
mod site;
