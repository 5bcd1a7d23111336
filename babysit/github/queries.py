"""Every GraphQL document that Babysit sends.

GitHub charges for each connection once per parent, so nothing but a thread's comments is nested in a list.
That keeps a snapshot, and a batch of 20 fingerprints, at one point each.
"""

_PAGE = "pageInfo { hasNextPage endCursor }"
_AUTHOR = "author { __typename login } authorAssociation"
_COMMENT = f"id fullDatabaseId url body createdAt lastEditedAt isMinimized minimizedReason {_AUTHOR}"
_THREAD_COMMENT = f"{_COMMENT} state diffHunk commit {{ oid }} originalCommit {{ oid }}"
_THREAD = f"""
    id path line startLine originalLine originalStartLine diffSide startDiffSide
    isResolved isOutdated viewerCanResolve
    comments(first: 100) {{ {_PAGE} nodes {{ {_THREAD_COMMENT} }} }}
"""
_REVIEW = f"{_COMMENT} state submittedAt commit {{ oid }}"
_REACTION = "content createdAt user { __typename login }"
# Teams are left out: asking for any field of one needs the read:org scope.
_REVIEW_REQUEST = "requestedReviewer { __typename ... on User { login } ... on Bot { login } }"
_EVENTS = f"""
    timelineItems(last: 100, itemTypes: [READY_FOR_REVIEW_EVENT, REVIEW_DISMISSED_EVENT, REVIEW_REQUESTED_EVENT]) {{
        nodes {{
            __typename
            ... on ReadyForReviewEvent {{ createdAt }}
            ... on ReviewDismissedEvent {{ review {{ id }} pullRequestCommit {{ id }} }}
            ... on ReviewRequestedEvent {{ createdAt {_REVIEW_REQUEST} }}
        }}
    }}
"""
_CHECK = """
    __typename
    ... on CheckRun {
        databaseId name status conclusion title summary url detailsUrl startedAt completedAt
        checkSuite { app { slug databaseId } workflowRun { databaseId event workflow { databaseId name } } }
    }
    ... on StatusContext { context state description targetUrl createdAt creator { login } }
"""


def _list(field: str, item: str, after: str = "") -> str:
    return f"{field}(first: 100{after}) {{ {_PAGE} nodes {{ {item} }} }}"


def _on_node(name: str, kind: str, selection: str, variables: str = "") -> str:
    return f"query {name}($id: ID!{variables}) {{ node(id: $id) {{ ... on {kind} {{ {selection} }} }} }}"


def _more(name: str, selection: str, kind: str = "PullRequest") -> str:
    return _on_node(name, kind, selection, ", $after: String!")


_AFTER = ", after: $after"
# Every read asks for this too, just as a poll does, and so knows its own fingerprint.
# `updatedAt` alone misses resolved threads, edits, reactions, checks and a base that moved.
_FINGERPRINT = """
    id url state isDraft updatedAt headRefOid baseRefOid baseRefName baseRef { target { oid } }
    mergeable mergeStateStatus reviewDecision autoMergeRequest { enabledAt } isInMergeQueue totalCommentsCount
    threadOutline: reviewThreads(first: 100) { totalCount nodes { id isResolved } }
    commentOutline: comments(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) {
        totalCount nodes { id updatedAt isMinimized }
    }
    reviewOutline: reviews(last: 20) { totalCount nodes { id state lastEditedAt isMinimized } }
    reactionOutline: reactions(last: 10) { totalCount nodes { id content } }
    statusCheckRollup {
        state
        commit { oid }
        outline: contexts(first: 1) {
            totalCount
            checkRunCountsByState { state count }
            statusContextCountsByState { state count }
        }
    }
"""
_FEEDBACK = f"""
    number title body {_AUTHOR}
    repository {{ id nameWithOwner viewerPermission isPrivate hasIssuesEnabled defaultBranchRef {{ name }} }}
    headRefName headRepository {{ nameWithOwner viewerPermission }} maintainerCanModify
    {_list("reviewThreads", _THREAD)}
    {_list("reviews", _REVIEW)}
    {_list("comments", _COMMENT)}
    {_list("reactions", _REACTION)}
    {_list("reviewRequests", _REVIEW_REQUEST)}
    {_EVENTS}
"""
_CHECKS = f"statusCheckRollup {{ {_list('contexts', _CHECK)} }}"
_UPDATE_RULE = """
    refUpdateRule {
        requiredStatusCheckContexts requiresConversationResolution requiresSignatures requiresLinearHistory
    }
"""
_RULES = f"""
    baseRef {{ {_UPDATE_RULE} }}
    headRef {{ refUpdateRule {{ requiresSignatures requiresLinearHistory }} rules(first: 100) {{ nodes {{ type }} }} }}
"""
_PULL = f"{_FINGERPRINT} {_FEEDBACK} {_CHECKS} {_RULES}"


def _by_id(name: str, selection: str) -> str:
    return f"query {name}($id: ID!) {{ viewer {{ login }} node(id: $id) {{ ... on PullRequest {{ {selection} }} }} }}"


SNAPSHOT_BY_NUMBER = f"""
query SnapshotByNumber($owner: String!, $name: String!, $number: Int!) {{
    viewer {{ login }}
    repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {_PULL} }} }}
}}
"""
SNAPSHOT_BY_ID = _by_id("SnapshotById", _PULL)
SNAPSHOT_FEEDBACK = _by_id("SnapshotFeedback", f"{_FINGERPRINT} {_FEEDBACK}")
SNAPSHOT_CHECKS = _by_id("SnapshotChecks", f"{_FINGERPRINT} {_CHECKS}")
SNAPSHOTS = f"""
query Snapshots($ids: [ID!]!) {{
    viewer {{ login }}
    nodes(ids: $ids) {{ ... on PullRequest {{ {_PULL} }} }}
}}
"""

THREAD = _on_node("Thread", "PullRequestReviewThread", _list("comments", _THREAD_COMMENT, _AFTER), ", $after: String")
MORE_THREADS = _more("MoreThreads", _list("reviewThreads", _THREAD, _AFTER))
MORE_REPLIES = _more("MoreReplies", _list("comments", _THREAD_COMMENT, _AFTER), "PullRequestReviewThread")
MORE_REVIEWS = _more("MoreReviews", _list("reviews", _REVIEW, _AFTER))
MORE_COMMENTS = _more("MoreComments", _list("comments", _COMMENT, _AFTER))
MORE_REACTIONS = _more("MoreReactions", _list("reactions", _REACTION, _AFTER))
MORE_REVIEW_REQUESTS = _more("MoreReviewRequests", _list("reviewRequests", _REVIEW_REQUEST, _AFTER))
MORE_CHECKS = _more("MoreChecks", f"statusCheckRollup {{ {_list('contexts', _CHECK, _AFTER)} }}")

TRUNK = f"""
query Trunk($id: ID!, $ref: String!) {{
    node(id: $id) {{
        ... on PullRequest {{ repository {{ ref(qualifiedName: $ref) {{ target {{ oid }} {_UPDATE_RULE} }} }} }}
    }}
}}
"""
# By itself, since a server that has no stacks refuses the whole of a query that names the field.
NATIVE_STACK = _on_node("NativeStack", "PullRequest", "stack { baseRefName }")
HEAD = _on_node("Head", "PullRequest", "headRefOid")
REACTORS = _on_node(
    "Reactors",
    "PullRequest",
    """reactionGroups {
        content
        reactors(first: 100) { edges { reactedAt node { __typename ... on Bot { login } } } }
    }""",
)

VIEWER = "query Viewer { viewer { login } }"

OPEN_PULLS = f"""
query OpenPulls($owner: String!, $name: String!, $after: String) {{
    repository(owner: $owner, name: $name) {{
        pullRequests(states: [OPEN], first: 100, after: $after) {{
            {_PAGE}
            nodes {{ id number {_AUTHOR} labels(first: 100) {{ nodes {{ name }} }} }}
        }}
    }}
}}
"""

FINGERPRINTS = f"""
query Fingerprints($ids: [ID!]!) {{
    nodes(ids: $ids) {{ ... on PullRequest {{ {_FINGERPRINT} }} }}
}}
"""

RESOLVE = """
mutation Resolve($id: ID!) {
    resolveReviewThread(input: {threadId: $id}) { thread { id isResolved } }
}
"""

COMMIT = """
mutation Commit($input: CreateCommitOnBranchInput!) {
    createCommitOnBranch(input: $input) { commit { oid } }
}
"""
