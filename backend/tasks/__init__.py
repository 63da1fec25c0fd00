"""One straight-line async function for each kind of job."""
