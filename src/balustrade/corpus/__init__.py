"""From a download to subword ids."""
