"""The page for making a study. It is an app of its own, which only this computer can reach."""
