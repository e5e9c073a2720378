"""BrowserGym and AgentLab. Both are optional, so only what needs one imports it."""
