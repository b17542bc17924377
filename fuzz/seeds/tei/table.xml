<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>A Made-Up Reader of Tables</title></titleStmt>
<publicationStmt><date type="published" when="2020-02-03"/></publicationStmt>
<sourceDesc><biblStruct><analytic><author><persName><forename>Ann</forename><surname>Author</surname></persName></author></analytic>
<idno type="arXiv">arXiv:2001.00001v2[cs.CL]</idno><idno type="DOI">10.1234/made-up</idno></biblStruct></sourceDesc></fileDesc>
<profileDesc><abstract><p>We propose Reader, which reaches 81.5 F1 on SQuAD. See https://example.org/reader.</p></abstract></profileDesc></teiHeader>
<text><body><div><head n="1" coords="1,72.0,100.0,50.0,10.0">Results</head><p><ref type="table" target="#tab_0">Table 1</ref> shows that it beats OldNet <ref type="bibr" target="#b0">[1]</ref>.</p></div>
<figure type="table" xml:id="tab_0" coords="2,150.0,240.0,300.0,90.0"><head>Table 1 :</head><label>1</label><figDesc>Results on SQuAD. * marks an ensemble.</figDesc>
<table><row><cell>Model</cell><cell cols="2">Dev</cell><cell rows="2">Test F1</cell></row><row><cell/><cell>EM</cell><cell>F1</cell></row>
<row><cell>OldNet [1]</cell><cell cols="2">67.7 77.3</cell><cell>77.0 ± 0.2</cell></row><row><cell>Rival*</cell><cell>70.1/71.2</cell><cell>-</cell><cell>79.1 (+2.1)</cell></row>
<row><cell>Reader (ours)</cell><cell><hi rend="bold">73.0</hi></cell><cell>81.5%</cell><cell>1.2e3</cell></row></table><note>* Five models.</note></figure>
<note place="foot" n="1">github.com/example/reader</note></body>
<back><div type="references"><listBibl><biblStruct xml:id="b0"><analytic><title>An old network</title><author><persName><surname>Elder</surname></persName></author></analytic>
<monogr><imprint><date when="2018"/></imprint></monogr></biblStruct></listBibl></div></back></text></TEI>
