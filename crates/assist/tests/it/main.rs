mod complete;
mod scripted;
