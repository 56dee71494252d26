-- An expression that is indexed: the record number without punctuation, "MRN" and leading zeros.
ltrim(lower(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
    record_number, '-', ''), ' ', ''), '.', ''), '/', ''),
    '_', ''), '#', ''), ':', ''), ',', ''), char(8208), ''), char(8209), ''), char(8211), ''), char(160), '')), 'mrn0')
