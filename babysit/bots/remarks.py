"""Comments that ask for nothing: commands, approvals, thanks and acknowledgements."""

import re

from babysit.bots import code, known, prose

HANDLES = "|".join(sorted({"codex", "greptile", "greptileai", *(login for bot in known.BOTS for login in bot.logins)}))
VERBS = (
    r"(?:(?:full |security |re-?)?review(?: (?:this|again|it))?(?: pr)?|summary|pause|resume|resolve|approve|help"
    r"|ignore|dismiss|guide|title|configuration|run|generate (?:docstrings|unit tests|sequence diagram))"
)
COMMAND = re.compile(
    rf"(?:@(?:{HANDLES})(?:\[bot\])?,?|/gemini|bugbot|cursor) (?:please )?{VERBS}(?:,? please)?|@(?:{HANDLES})"
    r"|/(?:agentic_)?(?:review|improve|describe|compliance|help)(?: --?\S+)*"
)
PLEASANTRY = re.compile(
    r"(?:(?:lgtm|sgtm|looks? (?:good|great)(?: to me)?(?: now)?|approved?|approving|ship it|thanks?(?: you)?"
    r"(?: a lot| so much)?(?: for (?:the|this|your) (?:fix|review|pr|update|contribution))?|thx|ty|done|fixed|resolved"
    r"|addressed|ok(?:ay)?|ack|agreed|(?:nice|great|good) (?:work|job|catch)|nice|great|perfect|cool|got it"
    r"|sounds good|makes sense|all good|1|danke|merci|gracias|obrigado|спасибо|谢谢|ありがとう(?:ございます)?)(?: |$))*"
)
# Emoji that object, and so ask for something.
DOUBT = re.compile(r"[?\uff1f❓👎❌🐛]|:-1:|(?<!\S)-1\b")

THANKS = re.compile(
    r"(?i)\b(?:thank|got it|understood|acknowledged|noted|agreed?|makes sense|sounds good|looks? (?:good|great|correct)"
    r"|lgtm|great|perfect|glad|appreciate|confirmed|done|fair|good (?:point|catch|call)|will do|I.ll |review triggered)"
    r"|[✅👍]|감사|ありがとう|感谢|谢谢|danke|merci|gracias|obrigad|спасибо"
)
SETTLED = re.compile(
    r"(?i)\b(?:fix(?:es|ed|ing)|(?:address|resolv)(?:es|ed|ing)|prevents?|avoids?|eliminates?|closes|ensures?|covers"
    r"|handles|correctly|properly|no longer|thanks? (?:you )?for|the fix)\b"
)
CONCEDES = re.compile(
    r"(?i)\b(?:you.re (?:\w+ )?(?:right|correct)|you are right|my mistake|withdraw|false positive|I was wrong)"
)
DENIED = re.compile(r"(?i)\b(?:no|nothing|none)\b(?! longer)[^.,;\n]{0,40}|\bstill (?:pass|work)\w*")
OBJECTS = re.compile(
    r"(?i)\b(?:still|remains? (?:open|un\w+|present|valid|broken)|persists?|disagree|unresolved|unaddressed|partially"
    r"|(?:issue|problem|bug|concern|race|leak|risk)s? (?:remains?|stands?)|one more|another (?:issue|problem|bug)"
    r"|new (?:issue|problem|bug|concern)|regression\b(?! test)|that said)\b"
    r"|(?:\bnot|n.t) (?:\w+ ){0,2}(?:fix|address|resolv|agree|cover|handle|see\b|enough|convinced)"
)
TURNS = re.compile(r"(?i)\b(?:but|however|although|though)\b")
WORRIES = re.compile(
    r"(?i)\b(?:should|must|needs?|consider|recommend|suggest|missing|wrong|incorrect|introduces?|noticed|unbounded"
    r"|(?:crash|leak|overflow|fail|break|throw|raise|hang|deadlock|drop|lose)(?:e?s)?|never|please (?!let|feel))\b"
)


def pleasantry(body: str) -> str:
    """The reason to ignore a comment that is only a command, an approval or thanks."""
    text = body.strip().lower()
    if len(text) > 200:
        return ""
    if all(COMMAND.fullmatch(" ".join(line.split()).rstrip(".!")) for line in text.split("\n") if line.strip()):
        return "A command for a bot."
    said = " ".join(re.findall(r"[^\W_]+", re.sub(r"@[\w-]+(?:\[bot\])?|:[\w+]+:", " ", text)))
    is_mention = not said and "@" in text
    is_code = not said and text.isascii() and not re.search(r":[\w+]+:|:-?\)", text)
    if PLEASANTRY.fullmatch(said) and not (DOUBT.search(text) or is_mention or is_code or "```" in text):
        return "Only an approval or thanks."
    return ""


def acknowledges(text: str) -> bool:
    """Whether a bot's masked reply only agrees. One that can't be told counts as a claim."""
    said = "\n".join(line for line in text.split("\n") if not line.startswith(">") and not code.is_fence(line))
    if not prose.has_words(said):
        return code.FENCE not in text
    asserted = DENIED.sub("", said)
    if OBJECTS.search(asserted) or code.BADGE in said:
        return False
    if CONCEDES.search(said):
        return not any(WORRIES.search(rest) for rest in TURNS.split(asserted)[1:])
    sentences = re.split(r"[.!?]\s|\n", asserted)
    if TURNS.search(asserted) or any(WORRIES.search(each) and not SETTLED.search(each) for each in sentences):
        return False
    return bool(THANKS.search(said) or SETTLED.search(said))
