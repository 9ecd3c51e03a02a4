"""Turns the lines of one rollout into turns, a slice at a time.

What was said is taken from events, never from the `response_item` lines: there the role `user` also has AGENTS.md,
skills and shell output. Newer rollouts wrap each event in an `item_completed`.
"""

import re
from collections.abc import Callable

from msgspec.structs import replace

from sminerd.agents.codex import typed
from sminerd.agents.codex.calls import Calls
from sminerd.agents.codex.progress import RolloutProgress
from sminerd.agents.record_parser import RecordParser
from sminerd.agents.records import Record, at, first_text, joined_text, list_at, number_at, record_at, text_at
from sminerd.agents.session_writer import SessionWriter
from sminerd.agents.turn_parts import NAME_LIMIT, timestamp_of
from sminerd.model.turns import Channel, Turn, TurnKind

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
# Lines, events and items that say nothing of friction.
_BOOKKEEPING = frozenset(
    """compacted world_state token_usage_record inter_agent_communication_metadata inter_agent_communication
    message agent_message reasoning additional_tools ghost_snapshot compaction compaction_summary context_compaction
    tool_search_call tool_search_output image_generation_call
    token_count task_complete thread_settings_applied thread_name_updated thread_goal_updated context_compacted error
    agent_reasoning agent_reasoning_raw_content web_search_end mcp_tool_call_end view_image_tool_call undo_completed
    image_generation_end entered_review_mode exited_review_mode guardian_assessment sub_agent_activity
    dynamic_tool_call_request dynamic_tool_call_response collab_agent_spawn_end collab_agent_interaction_end
    collab_waiting_end collab_close_end collab_resume_end
    Reasoning Plan ContextCompaction CollabAgentToolCall SubAgentActivity HookPrompt ImageView ImageGeneration
    EnteredReviewMode ExitedReviewMode DynamicToolCall""".split()  # noqa: SIM905
)
_TIMED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # a UUID of version 7 starts with its time
_CONTEXT = 40  # turns taken from before the point where a fork or a rewind branches off


class CodexParser(RecordParser[RolloutProgress]):
    def __init__(
        self, out: SessionWriter, rollout: str, turns_of: Callable[[str], list[Turn]], line_at: Callable[[int], bytes]
    ) -> None:
        """`rollout` is the id in the file's name. `turns_of` reads another rollout, given its id."""
        super().__init__(out, RolloutProgress)
        self._rollout = rollout
        self._turns_of = turns_of
        self._calls = Calls(out, self.progress, line_at)

    def read(self, record: Record) -> None:
        kind, payload, progress = text_at(record, "type"), record_at(record, "payload"), self.progress
        if not progress.inherited:
            progress.timestamp = text_at(record, "timestamp")[:NAME_LIMIT] or progress.timestamp
        self.out.timestamp = progress.timestamp
        if not progress.thread:
            self._first_line(kind, record)
        elif progress.bare:
            self._bare_item(kind, record)
        elif number_at(record, "ordinal") < progress.own_from:
            return
        elif kind == "session_meta":
            if (thread := text_at(payload, "id")[:NAME_LIMIT]) != progress.thread:
                progress.copied_from = thread
        elif kind == "event_msg" and text_at(payload, "type") == "task_started":
            self._turn_starts(text_at(payload, "turn_id")[:NAME_LIMIT], text_at(record, "timestamp"))
        elif not (progress.inherited and self.out.state.subagent):
            self._line(kind, payload)

    def _line(self, kind: str, payload: Record) -> None:
        if kind == "turn_context":
            self.out.works_in(text_at(payload, "cwd"))
        elif kind == "event_msg":
            self._event(text_at(payload, "type"), payload)
        elif kind == "response_item":
            self._models_item(text_at(payload, "type"), payload)
        else:
            self._skip(kind)

    def _skip(self, kind: str) -> None:
        if kind not in _BOOKKEEPING:
            self.out.unknown(kind or "(no type)")

    def _first_line(self, kind: str, record: Record) -> None:
        self.progress.bare = not kind and "instructions" in record
        header = record if self.progress.bare else record_at(record, "payload") if kind == "session_meta" else {}
        if not (thread := text_at(header, "id")[:NAME_LIMIT]):
            self.malformed += 1
            return
        out, source = self.out, header.get("source")
        parent = text_at(header, "parent_thread_id") or text_at(source, "subagent", "thread_spawn", "parent_thread_id")
        out.starts(thread, parent or (thread if at(source, "subagent") else ""), text_at(header, "git", "branch"))
        out.works_in(text_at(header, "cwd"))
        out.state.scripted = source == "exec"
        out.state.hosted = source == "exec" or not (text_at(header, "originator") or "codex").lower().startswith(
            "codex"
        )
        self.progress.thread, self.progress.by_program = thread, source == "mcp"
        self.progress.own_from = number_at(header, "subagent_history_start_ordinal")
        if (mode := text_at(header, "history_mode")) not in ("", "legacy", "paginated"):
            out.unknown(f"history_mode {mode}")
        if (base := record_at(header, "history_base")) and not out.state.subagent:
            self._branches_off(base, is_rewind=not header.get("forked_from_id"))

    def _branches_off(self, base: Record, *, is_rewind: bool) -> None:
        """A fork or a rewind has a new file, with nothing copied. Its first message needs the turns before it."""
        state, end = self.out.state, number_at(base, "end_byte_offset")
        turns = self._turns_of(text_at(base, "thread_id"))
        context = [turn for turn in turns if turn.offset < end][-_CONTEXT:]
        if is_rewind:
            state.stream = f"{state.stream}/{self._rollout}"
            taken_back = [turn for turn in turns if turn.offset >= end][:2]  # the prompt, and the start of its answer
            state.prompts = [turn.ref for turn in taken_back[:1] if turn.kind is TurnKind.MESSAGE]
            context += taken_back
        self.turns.extend(replace(turn, offset=self.out.offset) for turn in context)

    def _turn_starts(self, turn: str, timestamp: str) -> None:
        """Copied turns have the time of the fork. Their ids tell when they really began."""
        progress, state = self.progress, self.out.state
        progress.turn, progress.working, progress.messages = turn, False, 0 if turn else progress.messages
        began = _time_in(turn)
        progress.inherited = bool(progress.copied_from) and 0 < began < _time_in(progress.thread)
        progress.timestamp = timestamp_of(began) if progress.inherited else timestamp[:NAME_LIMIT]
        if not state.subagent:
            state.session = progress.copied_from if progress.inherited else progress.thread

    def _event(self, kind: str, event: Record) -> None:
        if kind == "item_completed":
            # The item of a command that was interrupted can come turns later.
            if text_at(event, "turn_id") in ("", self.progress.turn) or not self.progress.turn:
                self._item(text_at(event, "item", "type"), record_at(event, "item"))
        elif kind == "user_message":
            if text_at(event, "kind") in ("", "plain"):
                self._message(text_at(event, "message"))
        elif kind == "agent_message":
            self.out.said(self._key(), text_at(event, "message"))
        elif kind == "exec_command_end":
            self._calls.command_ended(text_at(event, "call_id"), event, may_be_new=bool(self.progress.scripts))
        elif kind == "patch_apply_end":
            self._calls.patch_ended(text_at(event, "call_id"), event, may_be_new=bool(self.progress.scripts))
        elif kind == "turn_aborted":
            if text_at(event, "reason") == "interrupted":
                self.out.interrupted(self._key())
        elif kind == "thread_rolled_back":
            self.out.takes_back(number_at(event, "num_turns"))
        else:
            self._skip(kind)

    def _item(self, kind: str, item: Record) -> None:
        call = text_at(item, "id")
        if kind == "UserMessage":
            skills = (text_at(part, "name") for part in list_at(item, "content") if at(part, "type") == "skill")
            self._message(joined_text(item.get("content")), next(skills, ""))
        elif kind == "AgentMessage":
            self.out.said(self._key(), joined_text(item.get("content")))
        elif kind == "CommandExecution":
            self._calls.command_ended(call, item, may_be_new=True)
        elif kind == "FileChange":
            self._calls.patch_ended(call, item, may_be_new=True)
        elif kind in ("McpToolCall", "WebSearch"):
            self._calls.other_ended(call, first_text(item, "tool") or "web_search", item)
        else:
            self._skip(kind)

    def _models_item(self, kind: str, item: Record) -> None:
        if kind in _CALLS:
            self._calls.made(item)
        elif kind in _OUTPUTS:
            self._calls.returned(item)
        else:
            self._skip(kind)

    def _bare_item(self, kind: str, item: Record) -> None:
        text = joined_text(item.get("content"))
        if kind == "message" and at(item, "role") == "user":
            self.out.works_in(typed.cwd_in(text))
            self._message(text)
        elif kind == "message" and at(item, "role") == "assistant":
            self.out.said(self._key(), text)
        elif "record_type" not in item:
            self._models_item(kind, item)

    def _message(self, text: str, skill: str = "") -> None:
        progress = self.progress
        progress.messages += 1
        command = typed.command_behind(text)
        words = "" if command or progress.by_program else typed.persons_words(text)
        key = self._key() if progress.turn else f"{self._key()} {words}"
        if words and not self.cwd and progress.bare:
            self.out.unknown("a message in a session that names no folder")
        if command:
            self.out.ran_command(key, command)
        if progress.turn and progress.working:
            self.out.typed(key, words, Channel.QUEUED)
        else:
            self.out.prompted(key, words, skill=skill)
        progress.working = True

    def _key(self) -> str:
        """Names the last message, alike in a fork's copy and after Codex has migrated the rollout."""
        progress = self.progress
        return f"{progress.turn or progress.copied_from or progress.thread} {progress.messages}"


def _time_in(uuid: str) -> int:
    """In milliseconds; 0 if it tells none."""
    return int(uuid[:8] + uuid[9:13], 16) if _TIMED_ID.match(uuid) else 0
