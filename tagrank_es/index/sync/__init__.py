"""Follows a team's own index, and keeps our fields on its documents. `sync.Sync` is the way in."""
