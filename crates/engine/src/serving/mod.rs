//! A site at work: charts, open notes, saving, signing and delivery.
