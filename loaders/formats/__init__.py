"""Other tools' leaderboard files, and our own, in and out."""
