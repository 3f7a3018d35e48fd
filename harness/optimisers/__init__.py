"""Each proposes networks and hears their fitness. None knows a game or picks the champion."""
