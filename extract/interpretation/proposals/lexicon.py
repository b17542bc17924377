"""The words by which tables of all fields say what a header is."""

import re


def _whole(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])", re.IGNORECASE)


MODEL_HEADING = _whole(
    r"models?|methods?|systems?|approach(?:es)?|algorithms?|architectures?|arch\.?|networks?|"
    r"techniques?|detectors?|trackers?|frameworks?|agents?|parsers?|llms?|mllms?|vlms?|"
    r"strateg(?:y|ies)|policy|optimi[sz]ers?|baselines?|defen[cs]es?|classifiers?|teams?|methodology|variants?|schemes?"
)
DATASET_HEADING = _whole(
    r"data ?sets?|benchmarks?|corpus|corpora|test ?sets?|tasks?|games?|environments?|maps?|"
    r"databases?"
)
SUBSET_HEADING = _whole(
    r"languages?|lang\.?|domains?|categor(?:y|ies)|class(?:es)?|scenes?|sequences?|subsets?|"
    r"corruptions?|perturbations?|subjects?|targets?"
)
_LANGUAGE = (
    r"(?:en|de|fr|es|it|pt|nl|ru|zh|ja|ko|ar|hi|tr|vi|th|sw|ur|bg|el|cs|ro|pl|fi|sv|da|he|id|bn|te|"
    r"ta|mr|fa|uk|hu|et|eu|ca|eng|deu|fra|spa|zho|english|german|french|spanish|italian|portuguese|"
    r"dutch|russian|chinese|japanese|korean|arabic|hindi|turkish|vietnamese|czech|romanian|finnish)"
)
LANGUAGE = re.compile(rf"{_LANGUAGE}(?: ?(?:[-→↔⇒/2]|->|-to-)? ?{_LANGUAGE})?", re.IGNORECASE)
LANGUAGE_NAME = re.compile(rf"(?=.{{4}})(?:{LANGUAGE.pattern})", re.IGNORECASE)
"""Codes are languages only among others: alone, `MR` is a dataset."""
CORRUPTION = _whole(
    r"gauss\w*|shot|impul\w*|defoc\w*|glass|motion|zoom|snow|frost|fog|bright?\w*|contr\w*|"
    r"elast\w*|pixel\w*|jpeg"
)
"""The subsets of the benchmarks whose names end in `-C`."""
METRIC_QUALIFIER = re.compile(
    r"((?:text|image|video|audio|motion|sentence)(?:[- ]to[- ]|2| ?[→⇒] ?| ?-> ?)"
    r"(?:text|image|video|audio|motion|sentence)|[tiva] ?[2→] ?[tiva]|b?box|mask|micro|macro|"
    r"(?:image|text|sentence) retrieval|\w+(?= quality$))(?: retrieval| quality)?",
    re.IGNORECASE,
)
"""Headers that say which way a metric is taken, as opposed to on which data."""
METRIC_HEADING = _whole(r"metrics?|measures?|criteri(?:on|a)")
TRAINING_HEADING = _whole(
    r"pre-?train(?:ed|ing)?|train(?:ed|ing)?|source|extra|external|additional|pt|^data$"
)
BACKBONE_HEADING = _whole(
    r"backbones?|encoders?|base (?:model|llm)s?|arch\.?|architectures?|llms?|networks?|plms?"
)
_VENUE = (
    r"(?:cvprw?|iccvw?|eccv|neurips|nips|icml|iclr|aaai|ijcai|acl|emnlp|naacl|t?pami|wacv|bmvc|kdd|"
    r"sigir|miccai|ijcv|tip|tmm|tcsvt|tgrs|(?:acm ?)?mm|icassp|icra|iros|corl|www|"
    r"arxiv)[ '’‘,-]*(?:20)?\d\d"
)
PUBLICATION = _whole(
    rf"venues?|years?|ref\.?|references?|publications?|pub\.?|published|conference|{_VENUE}"
)
VENUE_AFTER_NAME = re.compile(
    rf"(?<=\S)[ ,]*(?:[(\[]|_\{{|\^\{{| ){_VENUE}\b[)\]}}]?", re.IGNORECASE
)
GROUP_OF_MODELS = _whole(
    r"models|methods|baselines|(?<!this )works?|approaches|systems|\w*LLMs|\w*LMs"
)
TASK_WORDS = _whole(
    r"(?:(?:image|object|semantic|instance|video|text|[23]d|action) )?(?:classification|detection|"
    r"segmentation|retrieval|captioning|recognition|generation|det\.|seg\.|cls\.)"
)
ROW_NUMBER = re.compile(r"#|no\.?|id|idx|index|row|exp\.?|line|rank", re.IGNORECASE)
BETTER = _whole(r"(?:the )?(higher|larger|lower|smaller)(?: \w+){0,3} better")
OURS = _whole(
    r"ours?(?: (?:proposed |full |final |best )?(?:models?|methods?|approach(?:es)?|systems?|"
    r"results?|work|framework|network|algorithm))?|(?:in )?this (?:work|paper|study)|"
    r"(?<=\()prop\.|(?:the )?proposed(?: (?:models?|methods?|approach|system|framework|network|"
    r"algorithm))?"
)
RERUN = _whole(
    r"our (?:re-?)?(?:impl\w*|run|reprod\w*|repro|baselines?|eval\w*|replica\w*|training|"
    r"experiments)|re-?impl\w*|"
    r"reproduc\w*|repro\.?|by us|our-impl"
)
FULL_MODEL = _whole(r"^(?:full|complete|final|default)(?: (?:model|method|system))?$|\(full\)")
NOT_A_COMPETITOR = _whole(
    r"humans?|oracle|upper[ -]?bound|lower[ -]?bound|ground[ -]?truth|^gt|^real(?: data)?$|chance|"
    r"^random(?: guess\w*)?$|majority(?! vot)|sota|state[ -]of[ -]the[ -]art|previous|prior|"
    r"best published|best reported"
)
SIZE_WORD = re.compile(r"tiny|small|medium|base|large|big|huge|full|single|ensemble", re.IGNORECASE)
PLAIN_BASELINE = _whole(r"baselines?|vanilla|^standard|^original|^base$|source[ -]only|^none$")
REMOVAL = re.compile(
    r"(?<![a-z])(?:w/o|w\.o\.?|wo/|w\\o|without|remov(?:e|ing)|no|minus|replac\w+)(?![a-z])|"
    r"^-+ ?(?!(?:single|ensemble) model)[a-z]|\(-\s?[a-z]",
    re.IGNORECASE,
)
CONTINUATION = re.compile(r"\(?(?:\+|-+ ?[a-z]|w/|w\.o?\.? |with |without |↪|↳|└|⊕)", re.I)
AVERAGE = _whole(r"avg\.?|ave\.?|average[ds]?|mean|overall|total|all")
DIFFERENCE = re.compile(
    r"[Δ∆△▲]|\b(?:delta(?! ?[<\d_])|gains?|improv\w*|impr?\.|imp\b|diff\.|difference|gap|"
    r"[Dd]rop|increase|decrease|reduction|Delta(?! ?[<\d_])|Gains?|Improv\w*|Impr?\.|Diff\.|"
    r"Difference|Gap|Increase|Decrease|Reduction)(?!\w)"
)
DIFFERENCE_LINE = re.compile(
    r"(?:%|rel\S*|abs\S*|avg\S*|our|performance)? ?(?:[Δ∆△▲]|delta\b|gain|imp|diff|gap|drop\b)",
    re.IGNORECASE,
)
COUNT_LINE = re.compile(
    r"#|(?:num|number|no\. of|count|frequency|support)\b|p-? ?val", re.IGNORECASE
)
SHOTS = _whole(r"(\d+|zero|one|two|three|five|ten|few)[- ]?shots?")
WAYS = _whole(r"(\d+)[- ]?ways?")
ENSEMBLE = _whole(r"ensembles?d?|ens\.")
UNIT = re.compile(
    r"[(\[] ?(?:in )?(%|dB|mm|cm|m|[KMGB]|[GM]B|s|ms|sec|min|h|hours?|deg|°) ?[)\]]|(%)"
)
STATISTIC = re.compile(
    r"^(?:#(?! ?(?:para|flop))|no\.? of|num(?:ber|\.)? |n_)|#$| counts?$|"
    r"^(?:(?:avg\.?|average|max\.?|min\.?|"
    r"total) )"
    r"(?:\w+\.? )?(?:len(?:gth)?\.?|words|tokens|turns|duration|degree|nodes|edges)\b|"
    r"^(?:vocab\w*\.?(?: size)?|count|counts|samples|examples|instances|images|videos|sentences|"
    r"documents|classes|nodes|edges|users|items|entities|relations|hours|duration|density|"
    r"sparsity|frequency|std\.?|std\.? dev\.?|stdev|sd|variance|p-? ?values?|rank|avg\.? rank|"
    r"proportion|ratio|id|no\.?|index)$",
    re.IGNORECASE,
)
HYPERPARAMETER = re.compile(
    r"(?!model|param).+ size|(?:#|no\.? of|num(?:ber|\.)?(?: of)?)? ?(?:(?:pre-?)?train(?:ing|"
    r"\.)? |input |image |hidden "
    r"|embedding |crop |patch |test )?(?:epochs?|ep\.?|layers?|depth|width|heads?|lr|steps?|"
    r"learning rate|batch(?: size)?|bs|iter(?:ation)?s?\.?|dim(?:ension)?s?\.?|d-?model|d-?ff|"
    r"res(?:olution|\.)?|frames?|views?|crops?|clips?|tokens?|dropout|stride|"
    r"years?|(?-i:[Ss]eeds?)|shots?|bits?|channels?|blocks?|schedule|sched\.?|temperature|"
    r"weight decay|"
    r"points?|input|data|scale|threshold|gpus?|beam(?: size)?|[a-eg-oqs-zα-γε-ορ-ω]|[KNTLD])",
    re.IGNORECASE,
)
STATISTICS_CAPTION = _whole(
    r"statistics?|stats|hyper-?parameters?(?! (?:analysis|sensitivity|study))|"
    r"^overview of|parameters used|(?:training|tuning) settings?\.?$|"
    r"(?:inference|training|experimental) settings? (?:for|of|used)|"
    r"^distribution of|^(?:related|existing) (?:\w+ )?(?:data ?sets|benchmarks)|data mixture|"
    r"(?:summary|overview|details|description|characteristics|mixture|composition|sizes?|list)"
    r" of (?:\w+ ){0,4}(?:data ?sets?|corpus|corpora|benchmarks?|data)|data ?sets? used|"
    r"(?:data ?set|training|implementation|architecture|network|model) (?:details|summary|"
    r"settings?|configurations?|specifications?|overview|information|splits?)|"
    r"comparison (?:of|with|between|to) (?:(?!on |across |over |in |for )\w+ ){0,4}(?:data ?sets|"
    r"corpora)|notations?|^p-values?|confusion matri(?:x|ces)"
)
RESULTS_CAPTION = _whole(
    r"results?|performances?|accurac(?:y|ies)|ablations?|evaluations?|state-of-the-arts?|sota|"
    r"scores?|outperforms?|effects?|impact|loss|errors?"
)
ABLATION_CAPTION = _whole(
    r"ablat\w+|effects? of|effectiveness of|impacts? of|influence of|sensitivity (?:of|to|analysis)"
    r"|varying|contributions? of|importance of|choices? of|analysis (?:of|on)|components?|"
    r"(?:different|various) (?:\w+[- ]){0,2}(?:numbers?|values?|sizes?|strateg(?:y|ies)|loss(?:es)?"
    r"|settings?|variants?|configurations?|designs?|choices?|layers?|modules?|functions?|"
    r"combinations?|weights?|ratios?|lengths?|types?|schemes?|mechanisms?)"
)
COMPARISON_CAPTION = _whole(
    r"state[- ]of[- ]the[- ]arts?|sotas?|(?:previous|prior|existing|other|published|competing) "
    r"(?:\w+ )?(?:works?|methods|models|approaches|systems|results)|main results?|baselines"
)
_FAMOUS = (
    r"gpt|chatgpt|claude|gemini|gemma|llama|qwen|qwq|mistral|mixtral|deepseek|phi-?\d|vicuna|"
    r"alpaca|falcon|palm|llava|intern(?:vl|lm)|glm|chatglm|grok|kimi|olmo|pythia|bloom|opt-\d|"
    r"o[134](?:-mini|-preview)?\b|yi-|minicpm|baichuan|whisper|wav2vec|hubert|t5|flan|bart\b|xlnet|"
    r"xlm|electra|elmo|glove|clip\b|siglip|blip|dino|vit\b|deit|swin|vgg|yolo|mamba|rwkv|u-?net|"
    r"r-?cnn|detr|svm|xgboost|random forest|mlp|gcn|gat\b|gru|rnn|cnn\b(?! ?/)|"
    r"doubao|ernie|hunyuan|minimax|nemotron|molmo|pixtral|idefics|cogvlm|mplug|command[- ]r|"
    r"bm25|lora\b|fedavg|ppo|dpo|grpo|sft|dqn|sdxl|nerf|3dgs|(?:ro|de|al)?bert(?!score)a?|"
    r"(?:bi-?)?lstm|resne[xs]?t|transformer|openai"
)
FAMOUS_MODEL = re.compile(
    rf"(?:{_FAMOUS})(?:[-\s]?(?:v?[\d.]+[a-z]?|base|large|small|mini|pro|flash|turbo|chat|instruct|"
    rf"sonnet|opus|vl|[a-z]\d?))*",
    re.IGNORECASE,
)
"""Whole names of models that papers mention without citing them."""
MODEL_FAMILY = re.compile(
    rf"(?<![a-z])(?:{_FAMOUS})|bert(?!score)|lstm|former\b|gan\b|"
    r"(?<!image)(?<!activity)(?<!word)(?<!scan)(?<!shape)(?<!model)(?<!object)(?<!domain)net\b",
    re.IGNORECASE,
)
SUITES = frozenset(
    {"glue", "superglue", "beir", "xtreme", "lra", "vtab", "senteval", "kilt", "ogb", "moleculenet"}
)
"""Benchmarks whose members are datasets in their own right."""
