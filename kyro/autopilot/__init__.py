"""`kyro run`: follow the route, with a fresh worker for each step."""
