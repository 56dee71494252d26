//! What an operator does to a workspace: assembling its assistant, learning, training, forgetting.
