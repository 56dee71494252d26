mod audit;
mod workspace;
