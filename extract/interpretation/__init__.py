"""What each table means: what its series measure, and who its entrants are."""
