writer: { role: Writer, goal: Be clear, backstory: You write for a paper. }
