"""Graphs to stores, and other tools' leaderboard files in and out."""
