key: team.style
body: Be brief.
